"""The course notebooks, packaged so that the likelihood-lab command can copy them."""
