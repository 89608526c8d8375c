"""From a question and pages to the verbatim passages that answer it.

`inquiry.py` turns a request into questions. `chunks/` cuts each page up, and `terms.py` finds the questions' words in
it. For each question, `rank/cascade.py` chooses a pool of chunks, has a model read it, and gives each sentence its
probability. `verdict.py` judges the result, `lists/` answers from a page's structure, and `pack/` fits the best text to
the budget.
"""
