VALUE = "parent"
