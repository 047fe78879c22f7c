#!/usr/bin/env node
// Plain CommonJS, so that an old Node gets as far as the version check.
const [major, minor] = process.versions.node.split('.').map(Number)

if (major > 25 || minor >= { 24: 14, 25: 4 }[major]) {
  require('node:module').enableCompileCache()
  void require('../dist/cli/main.js').main(process.argv.slice(2))
} else {
  runUnder(require('./own-node.cjs')())
}

/** An older Node lacks the calls for proxies and certificates, and on Node 20 SQLite would crash the process. */
function runUnder(node) {
  const refuse = () => {
    console.error(`Bridle needs Node 24.14, or 25.4 or later, and this is ${process.version}.`)
    process.exit(1)
  }
  if (!node) refuse()
  const child = require('node:child_process').spawn(node, process.argv.slice(1), { stdio: 'inherit' })
  // A terminal sends Ctrl-C to both processes; a program that has started this one signals it alone.
  const inTerminal = [0, 1, 2].some(require('node:tty').isatty)
  process.on('SIGINT', () => inTerminal || child.kill('SIGINT'))
  for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal))
  child.on('exit', (code, signal) => process.exit(code ?? 128 + require('node:os').constants.signals[signal]))
  child.on('error', refuse)
}
