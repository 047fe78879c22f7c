import fs from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { bash, contentsOf, done, git, initRepository, write } from '#testing/changes'
import { ask, testHarness, testScratch } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import { fileHistory } from './events.ts'
import { Project } from './providers/project.ts'
import { hashOf, storeFile } from './providers/versions.ts'

const LIMITS = { maxFileMb: 20, maxFiles: 1e6, maxProjectMb: 100, maxStoreMb: 100, keepDays: 1 }

/** Large enough to be borrowed from git, and with each kind of file that differs from its blob. */
function largeRepository() {
  const scratch = testScratch()
  const { cwd, root } = scratch
  writeFiles(cwd, {
    ...Object.fromEntries(Array.from({ length: 1100 }, (_, index) => [`src/ä ${index}`, `plain-${index}\n`])),
    '.gitattributes': 'crlf text\nfiltered filter=swap\n',
    crlf: 'a\r\n',
    filtered: 'aaa',
    edited: 'old',
    assumed: 'old',
    empty: '',
  })
  git(cwd, 'init', '-q', '-b', 'main')
  git(cwd, 'config', 'core.safecrlf', 'false')
  git(cwd, 'config', 'filter.swap.clean', 'tr a b')
  initRepository(cwd)
  git(cwd, 'repack', '-adq')
  git(cwd, 'update-index', '--assume-unchanged', 'assumed')
  writeFiles(cwd, { edited: 'new', assumed: 'new', loose: 'loose', untracked: 'untracked' })
  git(cwd, 'add', 'loose')
  git(cwd, 'config', 'core.fsmonitor', `touch ${root}/ran`)
  return scratch
}

test('a first scan reads only what git lacks, and the rest outlasts the repository and the process', () => {
  const { cwd, home, root } = largeRepository()
  const before = contentsOf(cwd)
  const first = new Project(home, cwd, LIMITS, () => {})
  first.scan([path.join(cwd, 'src/ä 7')])
  const tree = first.checkpoint(['session'])
  first.store.close()
  expect(fs.readFileSync(storeFile(home, cwd), 'latin1')).not.toContain('plain-')
  expect(fs.existsSync(path.join(root, 'ran'))).toBe(false)
  fs.rmSync(cwd, { recursive: true })

  const second = new Project(home, cwd, LIMITS, () => {})
  onTestFinished(() => second.store.close())
  fs.mkdirSync(cwd)
  expect(second.writeOut(tree, [], cwd)).toEqual([])
  expect(contentsOf(cwd)).toEqual({ ...before, 'src/ä 7': undefined })
})

test("a worktree's subfolder borrows from the shared packs", () => {
  const { cwd, home, root } = largeRepository()
  git(cwd, 'worktree', 'add', '-q', '../linked')
  const folder = path.join(root, 'linked/src')
  const project = new Project(home, folder, LIMITS, () => {})
  onTestFinished(() => project.store.close())
  project.scan([])
  const [name, , version] = project.store.files()[0]!
  expect(project.store.copyBorrowed()).toBe(true)
  expect(project.store.get(hashOf(version))).toEqual(fs.readFileSync(path.join(folder, name)))
})

test('a first command that deletes files and their blobs can be rewound, and the packs are let go', async () => {
  const scratch = largeRepository()
  const script = [bash('touch "src/ä 1"; rm -rf .git/objects src/*0 crlf filtered'), write('src/new', 'new'), done]
  const { ctx, cwd, newAgent } = await testHarness({ scratch, script })
  const before = contentsOf(cwd)
  const agent = await newAgent()
  await ask(agent)
  const turn = agent.session.project(fileHistory).turns[0]!.seq
  const files = await ctx.rewind.preview(agent, turn)
  expect(files).toHaveLength(113)
  await ctx.rewind.rewind(agent, { turn, conversation: false, files })
  expect(contentsOf(cwd)).toEqual(before)
  const packs = `${storeFile(path.join(scratch.home, 'checkpoints'), cwd)}.git`
  await vi.waitFor(() => expect(fs.existsSync(packs)).toBe(false), { timeout: 20_000 })
})
