"""What goes out to people, and what comes back. It knows nothing of models.

Batches, their pages and exports go out. Returned batches, an edited campaign file and rows added to
the original come in, and are checked before they change the state.
"""
