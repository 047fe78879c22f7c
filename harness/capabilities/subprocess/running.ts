import type { OwnedProcess } from './subprocess.ts'

/** The process trees of one owner. */
export class Running {
  readonly #trees = new Set<OwnedProcess>()
  #closed = false

  add<Tree extends OwnedProcess>(tree: Tree, signal?: AbortSignal): Tree {
    const kill = (): void => void tree.kill()
    this.#trees.add(tree)
    signal?.addEventListener('abort', kill)
    void tree.ended.then(() => {
      this.#trees.delete(tree)
      signal?.removeEventListener('abort', kill)
    })
    if (this.#closed || signal?.aborted) kill()
    return tree
  }

  async killAll(): Promise<void> {
    await Promise.all([...this.#trees].map((tree) => tree.kill()))
  }

  /** Also ends a tree that was still starting, as soon as it is added. */
  close(): Promise<void> {
    this.#closed = true
    return this.killAll()
  }
}
