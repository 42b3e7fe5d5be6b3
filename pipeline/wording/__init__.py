"""Every label and sentence."""
