// Stands in for Bridle under Wine. It reports through a file, because Wine gives Node no usable standard streams.
import fs from 'node:fs'
import { text } from 'node:stream/consumers'
import { defaultPolicy } from '../default-policy.ts'
import { chooseBackend, prepareEnvironment } from '../index.ts'
import { windowsBackend } from './restricted.ts'

const { action, code, args = [], input } = JSON.parse(fs.readFileSync('order.json', 'utf8'))

function report(value) {
  fs.writeFileSync('report.tmp', JSON.stringify(value))
  fs.renameSync('report.tmp', 'report.json')
}

async function main() {
  if (action === 'choose') return report(await chooseBackend())
  const policy = defaultPolicy({
    mode: 'workspace-write',
    workspace: `${process.cwd()}\\project`,
    bridleHome: `${process.cwd()}\\home`,
    owner: 'a',
  })
  const argv = [code ? process.execPath : 'no-such-program', '-e', code ?? '', '--', ...args]
  const spec = { argv, cwd: policy.workspace, env: prepareEnvironment(policy, process.env), stdin: input !== undefined }
  const tree = await windowsBackend().openCell().spawn(policy, spec)
  tree.stdin?.end(input)
  const [stdout, stderr, exitCode] = await Promise.all([text(tree.stdout), text(tree.stderr), tree.exited])
  report({ stdout, stderr, exitCode })
  setInterval(() => {
    if (fs.existsSync('kill-tree')) void tree.kill()
    if (fs.existsSync('kill-host')) process.kill(process.pid, 'SIGKILL')
  }, 50)
}

main().catch((error) => report({ error: error.message }))
