"""Reading and labelling by a language model that the user names. baobian still counts."""
