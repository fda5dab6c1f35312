# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.first_lines: adapter.truncate_to_first_line
