"""The classes that a model file may hold, each under its tag.

A tag is a fixed name and never changes; those of format 1 only look like module paths. When a
class moves, change its place on the right. Its attributes are part of the format too: it may
define `__getstate__` to leave out what can be derived, and `__setstate__` to rebuild that, to read
an older form, or to raise `ValueError` on arrays that do not fit together.
"""

import pkgutil

_PLACES = {
    "baobian:Cascade": "fusion.cascade:Cascade",
    "baobian:Encoder": "fusion.embedding:Encoder",
    "baobian:EncoderSource": "fusion.encoder:EncoderSource",
    "baobian:Corrected": "classifier.update.corrected:Corrected",
    "baobian:HashedWeights": "classifier.update.hashing:HashedWeights",
    "baobian:Tagger": "classifier.tagger:CommentTagger",
    "baobian:TagFusion": "fusion.tagging:TagFusion",
    "baobian:LabelStacker": "fusion.tagging:LabelStacker",
    "baobian:LabelThresholds": "base.tagging:LabelThresholds",
    "baobian:Cue": "classifier.rules.cues:Cue",
    "baobian:RuleList": "classifier.rules.rule_list:RuleList",
    "baobian:Summary": "classifier.rules.summary:ModelSummary",
    "baobian:Profile": "classifier.drift.profile:TrainingProfile",
    "baobian.bayes.boosted:BoostedBayesClassifier": "bayes.boosted:BoostedBayesClassifier",
    "baobian.bayes.complement:ComplementBayesClassifier": "bayes.complement:ComplementBayesClassifier",
    "baobian.bayes.decorrelated:DecorrelatedBayesClassifier": "bayes.decorrelated:DecorrelatedBayesClassifier",
    "baobian.bayes.discretiser:Discretiser": "bayes.discretiser:Discretiser",
    "baobian.bayes.k2:BANClassifier": "bayes.k2:BANClassifier",
    "baobian.bayes.k2:BayesNetClassifier": "bayes.k2:BayesNetClassifier",
    "baobian.bayes.kdb:KDBClassifier": "bayes.kdb:KDBClassifier",
    "baobian.bayes.likelihoods:Frequencies": "bayes.likelihoods:Frequencies",
    "baobian.bayes.likelihoods:Normals": "bayes.likelihoods:Normals",
    "baobian.bayes.multinomial:MultinomialBayesClassifier": "bayes.multinomial:MultinomialBayesClassifier",
    "baobian.bayes.naive:NaiveBayesClassifier": "bayes.naive:NaiveBayesClassifier",
    "baobian.bayes.selective:SelectiveBayesClassifier": "bayes.selective:SelectiveBayesClassifier",
    "baobian.bayes.tan:TANClassifier": "bayes.tan:TANClassifier",
    "baobian.classifier:CommentClassifier": "classifier.model:CommentClassifier",
    "baobian.columns:Schema": "_estimators.columns:Schema",
    "baobian.decision:OperatingPoint": "base.decision:OperatingPoint",
    "baobian.fusion.filling:PairCounts": "fusion.impute.filling:PairCounts",
    "baobian.fusion.imputed_tree:ImputedTreeClassifier": "fusion.impute.imputed_tree:ImputedTreeClassifier",
    "baobian.fusion.imputer:NaiveBayesImputer": "fusion.impute.imputer:NaiveBayesImputer",
    "baobian.fusion.inheritance:Inheritance": "fusion.base_model:BaseModelSource",
    "baobian.fusion.leaves:LogisticTree": "fusion.stacking:LogisticTree",
    "baobian.fusion.model:Fusion": "fusion.model:Fusion",
    "baobian.fusion.readings:Reader": "fusion.scorer:LinearScorer",
    "baobian.fusion.side:SideEvidence": "fusion.side:SideSource",
    "baobian.fusion.slots:ColumnSlots": "fusion.impute.slots:ColumnSlots",
    "baobian.fusion.streams:Tokeniser": "fusion.streams:StreamTokeniser",
    "baobian.linear:LogisticClassifier": "linear:LogisticClassifier",
    "baobian.linear:SVMClassifier": "linear:SVMClassifier",
    "baobian.pipeline.imputed:ImputedPipeline": "classifier.bag_of_words.imputed:ImputedPipeline",
    "baobian.pipeline.model:Pipeline": "classifier.bag_of_words.model:Pipeline",
    "baobian.pipeline.side:SideCoder": "classifier.bag_of_words.side:SideCoder",
    "baobian.seen:SeenTexts": "classifier.seen:SeenTexts",
    "baobian.side_columns:SideColumns": "classifier.side_columns:SideColumns",
    "baobian.text.grammar:Grammar": "text.grammar:Grammar",
    "baobian.text.normalising:Normaliser": "text.normalising:Normaliser",
    "baobian.text.terms:Terms": "text.terms:Terms",
    "baobian.text.tokeniser:Tokeniser": "text.tokeniser:Tokeniser",
    "baobian.text.trie:Trie": "text.trie:Trie",
    "baobian.text.words:Segmenter": "text.words:Segmenter",
    "baobian.trees.c45:C45Classifier": "trees.c45:C45Classifier",
    "baobian.trees.c50:C50Classifier": "trees.c50:C50Classifier",
    "baobian.trees.cart:CARTClassifier": "trees.cart:CARTClassifier",
    "baobian.trees.conditions:Condition": "trees.conditions:Condition",
    "baobian.trees.id3:ID3Classifier": "trees.id3:ID3Classifier",
    "baobian.trees.nbtree:NBTreeClassifier": "trees.nbtree:NBTreeClassifier",
    "baobian.trees.rule_sets:RuleSet": "trees.rule_sets:RuleSet",
    "baobian.trees.tree:Tree": "trees.tree:Tree",
}
_TAGS = {f"baobian.{place}": tag for tag, place in _PLACES.items()}


def tag_of(cls: type) -> str | None:
    return _TAGS.get(f"{cls.__module__}:{cls.__name__}")


def class_of(tag: str) -> type | None:
    """Import only the class that is asked for, so that loading a model stays quick."""
    return pkgutil.resolve_name(f"baobian.{_PLACES[tag]}") if tag in _PLACES else None
