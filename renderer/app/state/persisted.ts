import { create, type StoreApi, type UseBoundStore } from 'zustand'
import { call, onConnect } from '../connection.ts'

const loads: Promise<unknown>[] = []
const unsaved = new Map<string, unknown>()

/** Has the harness keep plain JSON for the window; `undefined` removes it. Sent at once, so that a reload loses nothing. */
export function saveViewState(key: string, value: unknown): void {
  unsaved.set(key, value)
  call('viewState.set', { key, value }).then(
    () => unsaved.get(key) === value && unsaved.delete(key),
    () => {
      // It stays unsaved, and is sent again on the next connection.
    },
  )
}

onConnect(() => unsaved.forEach((value, key) => saveViewState(key, value)))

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
