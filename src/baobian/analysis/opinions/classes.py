"""What the clause model tells apart, in the order of its outputs."""

from baobian.analysis.opinions.topics import TOPICS

# A bare one, such as 差评, 不错 or 希望改进, names nothing that could be fixed or advertised.
CLAUSE_CLASSES = (
    "none",
    "complaint",
    "bare complaint",
    "praise",
    "bare praise",
    "request",
    "bare request",
    "question",
)
STANCES = ("complaint", "mixed", "praise", "neutral")
# The gravest first.
REASONS = ("safety", "health", "contamination", "regulator", "legal", "privacy", "abuse", "charges")

# How many numbers the model gives each token, for each purpose. A clause takes the mean over its
# tokens, and a comment's stance the mean over all of them.
OUTPUTS = {
    "classes": len(CLAUSE_CLASSES),
    "stances": len(STANCES),
    "risks": len(REASONS),
    "topics": len(TOPICS) + 1,  # the last is "none of these"
    "pauses": 1,  # whether a clause ends here, in text without punctuation
    "embeddings": 256,
}
WINDOW = 190  # the most tokens that are read at once
