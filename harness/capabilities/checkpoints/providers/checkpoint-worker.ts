import fs from 'node:fs'
import path from 'node:path'
import { parentPort, workerData } from 'node:worker_threads'
import { storageError } from '#capabilities/persistence/database'
import { BridleError, describeError } from '#core/errors'
import type { Limits, ProjectUsage } from '../results.ts'
import { Project } from './project.ts'
import { Store } from './store.ts'
import { storeFile } from './versions.ts'

export interface WorkerStart {
  home: string
  limits: Limits
  /** Becomes 1 when Bridle is closing, so that a long scan gives up. */
  stop: Int32Array
}

export type WorkerRequest = { folder: string; method: string; args: unknown[] } | 'usage' | 'close'

const IDLE_MS = 20

const { home, limits, stop } = workerData as WorkerStart
const projects = new Map<string, Project>()

function checkStop(): void {
  if (Atomics.load(stop, 0)) throw new BridleError('CANCELLED', 'Bridle is closing.')
}

function usage(): ProjectUsage[] {
  const names = fs.readdirSync(home).filter((name) => name.endsWith('.db'))
  return names.flatMap((name) => {
    const store = new Store(path.join(home, name))
    const [folder, bytes, sessions] = [store.meta('folder'), store.bytes(), store.sessions().length]
    const isEmpty = sessions === 0 && store.files().length === 0
    store.close()
    return typeof folder === 'string' && !isEmpty ? { folder, bytes, sessions } : []
  })
}

function answer(request: WorkerRequest): unknown {
  if (request === 'usage') return usage()
  if (request === 'close') return projects.forEach(({ store }) => store.close())
  const { folder, method, args } = request
  if (!projects.has(folder)) projects.set(folder, new Project(home, folder, limits, checkStop))
  const project = projects.get(folder)!
  return Reflect.apply(Reflect.get(project, method) as () => unknown, project, args)
}

/** Between requests, and until Bridle closes. The next one to open the store goes on. */
const whenIdle = setTimeout(() => {
  for (const { store } of Atomics.load(stop, 0) ? [] : projects.values()) {
    try {
      if (store.copyBorrowed()) return void whenIdle.refresh()
    } catch {
      // It is tried again after the next request, and fails aloud for one that needs the contents.
    }
  }
}, IDLE_MS)

fs.mkdirSync(home, { recursive: true, mode: 0o700 })
parentPort!.on('message', (request: WorkerRequest) => {
  try {
    parentPort!.postMessage({ value: answer(request) })
  } catch (error) {
    const isStorage = typeof request === 'object' && describeError(error).code.startsWith('SQLITE')
    parentPort!.postMessage({
      error: describeError(isStorage ? storageError(storeFile(home, request.folder), error) : error),
    })
  }
  whenIdle.refresh()
})
