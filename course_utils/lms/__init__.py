"""Work in from a learning management system (`intake`), and grades back to it (`export`).

Both read the LMS's class list (`rosters`), and meet in the receipt that is kept with each attempt.
"""
