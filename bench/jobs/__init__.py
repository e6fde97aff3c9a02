"""Jobs of several steps, which an LLM reader does with either lookonly's tools or a shell.

All are model-written. Set A is for finding what to mend; sets B and C are held out.
"""
