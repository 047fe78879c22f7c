import { create, type StoreApi, type UseBoundStore } from 'zustand'
import { call, onConnect } from '../connection.ts'

const loads: Promise<unknown>[] = []
const unsaved = new Map<string, { value: unknown }>()
let isSaving = false

/** One write at a time: a burst of changes costs two writes, and no timer stands between a change and the disk. */
async function flush(): Promise<void> {
  if (isSaving) return
  isSaving = true
  try {
    for (const [key, entry] of unsaved) {
      await call('viewState.set', { key, value: entry.value })
      const latest = unsaved.get(key)!
      unsaved.delete(key)
      if (latest !== entry) unsaved.set(key, latest)
    }
  } catch {
    // What is unsaved is tried again at the next change or connection.
  } finally {
    isSaving = false
  }
}

onConnect(() => void flush())

/** Has the harness keep plain JSON for the window. `undefined` removes it. */
export function saveViewState(key: string, value: unknown): void {
  unsaved.set(key, { value })
  void flush()
}

/** A store that is there after a restart. Make it at the top of a module, so that it is loaded before anything is drawn. */
export function persisted<State extends object>(key: string, initial: State): UseBoundStore<StoreApi<State>> {
  const store = create<State>(() => initial)
  const load = async (): Promise<void> => {
    store.setState((await call('viewState.get', { key })) ?? {})
    store.subscribe((state) => saveViewState(key, state))
  }
  let loading: Promise<void> | undefined
  loads.push(new Promise((resolve) => onConnect(() => resolve((loading ??= load())))))
  return store
}

export async function persistedStoresLoaded(): Promise<void> {
  await Promise.all(loads)
}
