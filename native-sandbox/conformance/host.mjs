// Stands in for Bridle: a process of its own, so that the suite can run it as another user and kill it.
import { text } from 'node:stream/consumers'
import { defaultPolicy } from '../default-policy.ts'
import { Guard, prepareEnvironment, withoutSecrets } from '../index.ts'
import { bwrapBackend } from '../linux/bwrap.ts'
import { landlockBackend } from '../linux/landlock.ts'
import { seatbeltBackend } from '../macos/seatbelt.ts'
import { probe } from '../probe.ts'
import { windowsBackend } from '../windows/restricted.ts'

const BACKENDS = { bwrap: bwrapBackend, landlock: landlockBackend, seatbelt: seatbeltBackend, windows: windowsBackend }
const variant = JSON.parse(process.argv[2])
const backend = await BACKENDS[variant.backend](variant.abi)
await probe(backend)

const agents = new Map()
function agentOf({ owner }) {
  if (!agents.has(owner)) agents.set(owner, { cell: backend.openCell(), trees: [] })
  return agents.get(owner)
}

const methods = {
  async run(options, argv, env) {
    const policy = defaultPolicy(options)
    const spec = {
      argv,
      cwd: policy.workspace,
      env: prepareEnvironment(policy, withoutSecrets(env)),
      mergeOutput: true,
    }
    const watch = new Guard(`${options.bridleHome}/displaced`).watch(policy, backend)
    const tree = await agentOf(options).cell.spawn(policy, spec)
    agentOf(options).trees.push(tree)
    tree.stderr.resume()
    const [output, code] = await Promise.all([text(tree.stdout), tree.exited])
    return { output, code, repairs: watch.check(defaultPolicy(options)) }
  },
  stop: (options) => Promise.all(agentOf(options).trees.map((tree) => tree.kill())),
  async close() {
    for (const [owner, { cell }] of agents) await methods.stop({ owner }).then(() => cell.close())
    agents.clear()
  },
}

process.on('message', ({ id, method, args }) => {
  methods[method](...args).then(
    (value) => process.send({ id, value }),
    (error) => process.send({ id, error: error.stack }),
  )
})
process.send('ready')
