"""Log in, tables out. Pure, so a corrected rule corrects the past too."""
