exports.value = "parent";
