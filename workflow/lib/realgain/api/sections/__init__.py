"""The sections of the entry that `realgain audit` builds: one for each kind of data in its input."""
