const assert = require("node:assert");

assert(require("is-number")("42"));
assert(process.execPath.includes("/.nvm/"), "the system's node ran");
