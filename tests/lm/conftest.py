from tests.ordering.conftest import news, small_models, toy_models

__all__ = ["news", "small_models", "toy_models"]
