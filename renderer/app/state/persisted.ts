import { create, type StoreApi, type UseBoundStore } from 'zustand'
import { call, onConnect } from '../connection.ts'

const loads: Promise<unknown>[] = []

/** A store that the harness keeps for the window, so that it is there after a restart. Its state is plain JSON. */
export function persisted<State extends object>(key: string, initial: State): UseBoundStore<StoreApi<State>> {
  const store = create<State>(() => initial)
  let saved: State | undefined
  let saving = false

  // One write at a time: a burst of changes costs two writes, and no timer stands between a change and the disk.
  const save = async (): Promise<void> => {
    if (saving) return
    saving = true
    try {
      while (saved !== store.getState()) {
        const value = store.getState()
        await call('viewState.set', { key, value })
        saved = value
      }
    } catch {
      // Still unsaved, so the next change or connection tries again.
    } finally {
      saving = false
    }
  }

  const load = async (): Promise<void> => {
    store.setState((await call('viewState.get', { key })) ?? {})
    saved = store.getState()
    store.subscribe(() => void save())
  }

  loads.push(new Promise((resolve) => onConnect(() => resolve(saved ? save() : load()))))
  return store
}

export async function persistedStoresLoaded(): Promise<void> {
  await Promise.all(loads)
}
