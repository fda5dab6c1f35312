"""The data of the item viewer: the responses behind each gain. `report/viewer.py` renders it."""
