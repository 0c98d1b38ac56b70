"""The experiments of Christoudias, Urtasun, Kapoor and Darrell (2009), Figures 2 to 7."""
