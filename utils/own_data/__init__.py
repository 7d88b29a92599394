"""The addresses that saved models of format 2 name. Only loading such a model imports them."""
