// All that running a process needs. The harness loads it on first use, so a session without commands never does.
export { prepareEnvironment, withoutSecrets } from './environment.ts'
export { Guard } from './guard/guard.ts'
export { chooseBackend } from './probe.ts'
export { ownTurn } from './process/turns.ts'
export { spawnUnconfined, unconfinedTerminal } from './process/unconfined.ts'
