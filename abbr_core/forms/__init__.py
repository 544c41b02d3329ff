"""The form network, which inflects a Polish word by the grammar of the words around it."""
