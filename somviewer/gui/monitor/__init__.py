"""The Monitor task: is the process normal now, and if not, why?"""
