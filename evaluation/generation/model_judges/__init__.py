"""Putting a study's questions to models, over the OpenAI chat protocol."""
