"""For `audit`: a verdict on each call of a file that copies, pickles or sends."""
