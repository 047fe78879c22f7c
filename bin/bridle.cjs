#!/usr/bin/env node
// Plain CommonJS, so that an old Node gets as far as the version check.
const NEEDED = 24

if (parseInt(process.versions.node) >= NEEDED) {
  require('node:module').enableCompileCache()
  void require('../dist/cli/main.js').main(process.argv.slice(2))
} else {
  runUnderOwnNode()
}

/** A checkout brings its own Node. On an older one, SQLite would crash the process. */
function runUnderOwnNode() {
  const name = process.platform === 'win32' ? 'node.exe' : 'node'
  const node = require('node:path').join(__dirname, '../node_modules/node/bin', name)
  const child = require('node:child_process').spawn(node, process.argv.slice(1), { stdio: 'inherit' })
  // The terminal sends Ctrl-C to both processes.
  process.on('SIGINT', () => {})
  process.on('SIGTERM', () => child.kill())
  child.on('exit', (code) => process.exit(code ?? 1))
  child.on('error', () => {
    console.error(`Bridle needs Node ${NEEDED} or later, and this is ${process.version}.`)
    process.exit(1)
  })
}
