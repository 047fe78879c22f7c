import path from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { MAX_CHANGE_BYTES } from '#capabilities/fs/fs'
import { createFile } from '#capabilities/fs/parts'
import { BridleError, describeError } from '#core/errors'
import { isInside, realPath } from '#native-sandbox/paths'
import { denialOf, type SandboxPolicy } from '#native-sandbox/policy'
import { readLocal, removeEmptyFolders, stampOf, versionOf, writeLocal, type Content } from './disk.ts'
import { quote, TRANSFER, type Machine } from './machine.ts'
import { isSecret } from './secrets.ts'

const MAX_FILES = 100_000
const MAX_NEW_FILES = 10_000
/** Linux takes 128 KB in one argument. */
const BATCH = { nameBytes: 50_000, fileBytes: 16 * 2 ** 20, downloads: 8 }

export const LIST_FILES = [
  ...'--no-config --files --null --hidden --no-require-git --no-messages'.split(' '),
  ...['.git', 'node_modules', '.venv', '__pycache__'].map((name) => `--glob=!${name}`),
]
const STAT = `stat -L --printf '%s %a %i %.9Z/%n\\0' --`

/** This machine's side of a mirror. */
export interface Home {
  folder: string
  journal: string
  list(): Promise<string[]>
  /** Files that only an agent's change to an ignore file brought into view. They stay here. */
  unveiled: Set<string>
  hidden(): string[]
  secrets(): Promise<string[]>
}

/** A file when both sides last agreed: its version, and its stamp on each side that has it. */
interface Agreed {
  version?: string
  local?: string
  remote?: string
}

function* batches(names: string[]): Generator<string[]> {
  for (let at = 0; at < names.length;) {
    const from = at
    for (let bytes = 0; at < names.length && bytes < BATCH.nameBytes; at++)
      bytes += Buffer.byteLength(quote(names[at]!))
    yield names.slice(from, at)
  }
}

const parseStamps = (output: string): [name: string, stamp: string][] =>
  [...output.matchAll(/([^/\0]*)\/([^\0]+)\0/g)].map(([, stamp, name]) => [name!, stamp!])

/**
 * Keeps a project and its copy in a sandbox alike. The person's folder decides: a change comes home only if the policy
 * allows it and the file there is still the one that was sent. An agent can forge the sandbox's listings.
 */
export class Mirror {
  readonly machine: Machine
  /** What the agent has yet to be told. */
  readonly notes: string[] = []
  readonly #home: Home
  readonly #agreed = new Map<string, Agreed>()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(machine: Machine, home: Home) {
    this.machine = machine
    this.#home = home
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#queue.then(work)
    this.#queue = turn.catch(() => {})
    return turn
  }

  /** Sends the person's changes. If there are any, the sandbox's come home first, so that they are not overwritten. */
  async send(policy: SandboxPolicy): Promise<void> {
    const hidden = this.#home.hidden()
    const changed = await this.#localChanges(hidden)
    if (changed.length === 0) return
    if (this.#agreed.size > 0) await this.bringHome(policy)
    const outdated = changed.filter((name) => this.#isOutdated(name, hidden))
    await this.#drop(outdated.filter((name) => this.#agreed.get(name)?.remote))
    await this.#upload(outdated)
  }

  /** Throws if the change to `required` could not come home. Other such changes become notes. */
  async bringHome(policy: SandboxPolicy, required?: string): Promise<void> {
    const changes = await this.#remoteChanges()
    if (changes.length === 0) return
    const hidden = this.#home.hidden()
    const refused = new Map<string, string>()
    const listed = changes.some(([name]) => /\.(git|rg)?ignore$/i.test(name)) && new Set(await this.#home.list())
    try {
      for (let at = 0; at < changes.length; at += BATCH.downloads) {
        const batch = changes.slice(at, at + BATCH.downloads)
        const contents = await Promise.all(batch.map(([name, stamp]) => this.#download(name, stamp)))
        for (const [index, [name, remote]] of batch.entries()) {
          if (contents[index] === 'later') continue
          const problem = await this.#accept(policy, hidden, name, remote, contents[index])
          if (problem) refused.set(name, problem)
        }
      }
    } finally {
      if (listed) {
        const fresh = (await this.#home.list()).filter((name) => !listed.has(name) && !this.#agreed.has(name))
        for (const name of fresh) this.#home.unveiled.add(name)
      }
    }
    // Making a file there must not fetch the person's ignored file of that name.
    const sentBefore = [...refused.keys()].filter((name) => this.#agreed.get(name)?.version)
    await this.#drop([...refused.keys()])
    await this.#upload(sentBefore)
    const own = required && path.relative(this.#home.folder, required)
    const problems = [...refused].flatMap(([name, problem]) => (name === own ? [] : problem))
    this.notes.push(...problems.slice(0, 10))
    if (problems.length > 10) this.notes.push(`Changes to ${problems.length - 10} more files were undone too.`)
    if (own && refused.has(own)) throw new BridleError('FILE_CHANGED', refused.get(own)!)
  }

  #pathOf(name: string): string {
    return path.join(this.#home.folder, name)
  }

  async #localChanges(hidden: string[]): Promise<string[]> {
    const listed = (await this.#home.list()).filter((name) => !this.#home.unveiled.has(name))
    if (listed.length > MAX_FILES)
      throw new BridleError('TOO_LARGE', `Over ${MAX_FILES} files would go to E2B. List some in an .ignore file.`)
    const changed: string[] = []
    for (const [index, name] of [...new Set([...listed, ...this.#agreed.keys()])].entries()) {
      if (index % 1000 === 999) await setImmediate()
      if (this.#isOutdated(name, hidden)) changed.push(name)
    }
    return changed
  }

  #isOutdated(name: string, hidden: string[]): boolean {
    const [file, agreed] = [this.#pathOf(name), this.#agreed.get(name)]
    return hidden.some((folder) => isInside(folder, file)) ? !!agreed?.remote : stampOf(file) !== agreed?.local
  }

  /** Removes files from the sandbox. They are forgotten first, so that no failure can make this a deletion at home. */
  async #drop(names: string[]): Promise<void> {
    for (const name of names) this.#agreed.delete(name)
    for (const batch of batches(names)) await this.#run(`rm -f -- ${quote(...batch)} || true`)
  }

  async #upload(names: string[]): Promise<void> {
    if (names.length === 0) return
    const [hidden, secrets] = [this.#home.hidden(), await this.#home.secrets()]
    const withheld: string[] = []
    for (const batch of batches(names)) {
      const sent = new Map<string, Agreed>()
      const programs: string[] = []
      const pending: { path: string; data: Blob }[] = []
      let pendingBytes = 0
      for (const name of batch) {
        const file = this.#pathOf(name)
        const local = stampOf(file)
        this.#agreed.delete(name)
        if (!local || hidden.some((folder) => isInside(folder, file))) continue
        const content = await readLocal(file)
        if (!content || isSecret(name, content.bytes, secrets)) {
          withheld.push(name)
          this.#agreed.set(name, { local })
          continue
        }
        sent.set(name, { local, version: versionOf(content) })
        if (content.isProgram) programs.push(name)
        const data = new Blob([content.bytes as Buffer<ArrayBuffer>])
        // A form's field cannot carry these characters in its name.
        if (/["\\\r\n]/.test(file)) await this.machine.files.write(file, data, TRANSFER)
        else pending.push({ path: file, data })
        if ((pendingBytes += data.size) < BATCH.fileBytes) continue
        await this.machine.files.write(pending.splice(0), TRANSFER)
        pendingBytes = 0
      }
      if (sent.size === 0) continue
      await this.machine.files.write(pending, TRANSFER)
      const chmod = programs.length > 0 ? `chmod +x -- ${quote(...programs)} && ` : ''
      const stamps = new Map(parseStamps(await this.#run(`${chmod}${STAT} ${quote(...sent.keys())}`)))
      for (const [name, agreed] of sent) this.#agreed.set(name, { ...agreed, remote: stamps.get(name) })
    }
    if (withheld.length > 0)
      this.notes.push(
        `Not copied to the sandbox (secret, unreadable or too large): ${withheld.slice(0, 20).join(', ')}.`,
      )
  }

  /** Deletions come first, with no stamp, since a folder may have taken a file's name. */
  async #remoteChanges(): Promise<[name: string, stamp?: string][]> {
    const stamps = new Map(parseStamps(await this.#run(`rg ${quote(...LIST_FILES)} | xargs -0r ${STAT} || true`)))
    // A file that is not listed may only have become ignored.
    const unlisted = [...this.#agreed].flatMap(([name, { remote }]) => (remote && !stamps.has(name) ? name : []))
    for (const batch of batches(unlisted)) {
      const script = `for f in ${quote(...batch)}; do if [ -f "$f" ]; then ${STAT} "$f"; else printf '/%s\\0' "$f"; fi; done`
      for (const [name, stamp] of parseStamps(await this.#run(script))) stamps.set(name, stamp)
    }
    const isPlain = (name: string): boolean => !/(^|\/)(\.\.?|\.git|)(\/|$)/i.test(name)
    let changes = [...stamps].filter(([name, stamp]) => isPlain(name) && stamp !== this.#agreed.get(name)?.remote)
    if (changes.filter(([name]) => !this.#agreed.has(name)).length > MAX_NEW_FILES) {
      this.notes.push(`Over ${MAX_NEW_FILES} files are new, so none of those was copied home. Ignore or remove them.`)
      changes = changes.filter(([name]) => this.#agreed.has(name))
    }
    return changes.sort(([, a], [, b]) => a.length - b.length).map(([name, stamp]) => [name, stamp || undefined])
  }

  async #download(name: string, stamp?: string): Promise<Content | 'later' | undefined> {
    if (!stamp) return undefined
    const [size, mode = ''] = stamp.split(' ')
    if (Number(size) > MAX_CHANGE_BYTES) {
      this.notes.push(`${name} is over ${MAX_CHANGE_BYTES >> 20} MB, so it stays in the sandbox.`)
      return 'later'
    }
    try {
      return { bytes: await this.machine.read(this.#pathOf(name)), isProgram: !!(parseInt(mode, 8) & 0o100) }
    } catch (error) {
      // A running program may have removed it since it was listed.
      if ((await this.machine.stat(this.#pathOf(name))).kind === 'missing') return 'later'
      throw error
    }
  }

  /** Applies one change to the person's folder, or says why not. */
  async #accept(
    policy: SandboxPolicy,
    hidden: string[],
    name: string,
    remote?: string,
    theirs?: Content,
  ): Promise<string | undefined> {
    const [file, agreed, version] = [this.#pathOf(name), this.#agreed.get(name), versionOf(theirs)]
    if (!theirs && !agreed?.version) return undefined
    if (version === agreed?.version) return void this.#agreed.set(name, { ...agreed, remote })
    const denial = hidden.some((folder) => isInside(folder, file))
      ? `${file} is hidden`
      : denialOf(policy, file, 'write')
    if (denial) return `${denial}, so the change to it was undone.`

    let problem = 'the person’s copy is not the one that you had'
    try {
      if (realPath(file) !== file) throw new Error('the person has a link there, or the name in another letter case')
      const isAlike = theirs ? versionOf(await readLocal(file)) === version : !stampOf(file)
      if (isAlike || (await writeLocal(file, agreed?.version, theirs, this.#home.journal))) {
        if (theirs) return void this.#agreed.set(name, { version, remote, local: stampOf(file) })
        removeEmptyFolders(this.#home.folder, file)
        return void this.#agreed.delete(name)
      }
    } catch (error) {
      problem = describeError(error).message
    }
    const copy = path.join(policy.outputDir, `${crypto.randomUUID().slice(0, 8)}-${path.basename(name).slice(-60)}`)
    if (theirs) await createFile(copy, theirs.bytes)
    return `Your change to ${name} was undone: ${problem}.${theirs ? ` The read tool finds your version at ${copy}.` : ''}`
  }

  #run(script: string): Promise<string> {
    return this.machine.run(`cd ${quote(this.#home.folder)} || exit; ${script}`)
  }
}
