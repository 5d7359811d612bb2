// The dashboard lends its React through a global.
module.exports = window.__HERMES_PLUGIN_SDK__.React
