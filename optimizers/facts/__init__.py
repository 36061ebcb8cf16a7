"""Compiling `PromptEnsemble`: the search of Biester et al. 2023, and the combiner's fit."""
