"""Times and durations in Spanish, French, German, Portuguese, Italian and Dutch.

The six share their rules, which hold symbols in place of words. Each language's module gives the
words for those symbols, and adds the few rules that are its own.
"""
