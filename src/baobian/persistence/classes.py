"""The classes that a model file may hold, and the module of each.

A class's name and attributes are part of the format, so changing one needs a step in
`migrations.py`. It may define `__getstate__` to leave out what can be derived, and `__setstate__`
to rebuild that, or to raise `ValueError` on arrays that do not fit together.
"""

import pkgutil

MODULES = {
    "Schema": "_estimators.columns",
    "OperatingPoint": "base.decision",
    "LabelThresholds": "base.tagging",
    "BoostedBayesClassifier": "bayes.boosted",
    "ComplementBayesClassifier": "bayes.complement",
    "DecorrelatedBayesClassifier": "bayes.decorrelated",
    "Discretiser": "bayes.discretiser",
    "BANClassifier": "bayes.k2",
    "BayesNetClassifier": "bayes.k2",
    "KDBClassifier": "bayes.kdb",
    "Frequencies": "bayes.likelihoods",
    "Normals": "bayes.likelihoods",
    "MultinomialBayesClassifier": "bayes.multinomial",
    "NaiveBayesClassifier": "bayes.naive",
    "SelectiveBayesClassifier": "bayes.selective",
    "TANClassifier": "bayes.tan",
    "ImputedPipeline": "classifier.bag_of_words.imputed",
    "TermPipeline": "classifier.bag_of_words.model",
    "SideCoder": "classifier.bag_of_words.side",
    "TrainingProfile": "classifier.drift.profile",
    "CommentClassifier": "classifier.model",
    "Cue": "classifier.rules.cues",
    "RuleList": "classifier.rules.rule_list",
    "ModelSummary": "classifier.rules.rule_list",
    "SeenTexts": "classifier.seen",
    "SideColumns": "classifier.side_columns",
    "CommentTagger": "classifier.tagger",
    "Corrected": "classifier.update.corrected",
    "HashedWeights": "classifier.update.hashing",
    "BaseModelSource": "fusion.base_model",
    "Cascade": "fusion.cascade",
    "SentenceEncoder": "fusion.embedding",
    "EncoderSource": "fusion.encoder",
    "PairCounts": "fusion.impute.filling",
    "ImputedTreeClassifier": "fusion.impute.imputed_tree",
    "NaiveBayesImputer": "fusion.impute.imputer",
    "ColumnSlots": "fusion.impute.slots",
    "Fusion": "fusion.model",
    "LinearScorer": "fusion.scorer",
    "SideSource": "fusion.side",
    "LogisticTree": "fusion.stacking",
    "StreamTokeniser": "fusion.streams",
    "LabelStacker": "fusion.tagging",
    "TagFusion": "fusion.tagging",
    "LogisticClassifier": "linear",
    "SVMClassifier": "linear",
    "Grammar": "text.grammar",
    "Normaliser": "text.normalising",
    "Terms": "text.terms",
    "Tokeniser": "text.tokeniser",
    "Trie": "text.trie",
    "Segmenter": "text.words",
    "C45Classifier": "trees.c45",
    "C50Classifier": "trees.c50",
    "CARTClassifier": "trees.cart",
    "Condition": "trees.conditions",
    "ID3Classifier": "trees.id3",
    "NBTreeClassifier": "trees.nbtree",
    "RuleSet": "trees.rule_sets",
    "Tree": "trees.tree",
}


def is_storable(cls: type) -> bool:
    return cls.__module__ == f"baobian.{MODULES.get(cls.__name__)}"


def class_named(name: str) -> type:
    """Import only the class that is asked for, so that loading a model stays quick."""
    if name not in MODULES:
        raise ValueError(f"{name!r:.80} is not part of a model")
    return pkgutil.resolve_name(f"baobian.{MODULES[name]}:{name}")
