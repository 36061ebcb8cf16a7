"""The resumable run behind `predict`."""
