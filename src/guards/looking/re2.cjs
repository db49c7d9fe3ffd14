// An entry of its own in the build, so that it is loaded only by the rare search that needs it.
exports.RE2JS = require('re2js').RE2JS;
