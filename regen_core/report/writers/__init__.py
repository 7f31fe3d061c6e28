"""The files that results and judgements are written as."""
