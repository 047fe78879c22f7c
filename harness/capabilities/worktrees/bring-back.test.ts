import fs from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { writeFiles } from '#testing/scratch'
import { LINES, worktreeRig } from '#testing/worktrees'

test('committed and loose work merges around the person’s, moves nothing of git’s, and can be undone', async () => {
  const { inWorktree, git, read, cwd, ctx } = await worktreeRig({ 'old.txt': 'old\n', 'kept.txt': 'kept\n' })
  const { bash, preview, bringBack, branch } = await inWorktree()
  const done = await bash(`sed -i.bak s/one/ONE/ a.txt && rm *.bak old.txt && git commit -qam Agent
    printf '\\0\\1' > 'né w.bin'; echo run > run.sh; chmod +x run.sh; ln -s a.txt link; echo x > ignored.log`)
  expect(done.errorCode).toBeUndefined()
  writeFiles(cwd, { 'kept.txt': 'stashed\n' })
  git('stash')
  writeFiles(cwd, { 'kept.txt': 'staged\n' })
  git('add', 'kept.txt')
  writeFiles(cwd, { 'a.txt': LINES.replace('seven', 'SEVEN'), 'notes.txt': 'mine\n' })
  const gitState = () => [git('for-each-ref', 'refs/heads', 'refs/stash'), read('.git/HEAD'), read('.git/index')]
  const before = gitState()

  expect((await preview()).files.map((file) => `${file.status} ${file.path}`)).toEqual([
    'changed a.txt',
    'added link',
    'added né w.bin',
    'removed old.txt',
    'added run.sh',
  ])
  expect(read('old.txt')).toBe('old\n')
  await bringBack()
  expect(read('link')).toBe(LINES.replace('one', 'ONE').replace('seven', 'SEVEN'))
  expect(['kept.txt', 'notes.txt', 'né w.bin'].map((name) => read(name))).toEqual(['staged\n', 'mine\n', '\0\x01'])
  expect(fs.statSync(path.join(cwd, 'run.sh')).mode & 0o100).toBeTruthy()
  expect(gitState()).toEqual(before)
  expect(await preview()).toMatchObject({ files: [], commits: 1, undoable: true })
  // What the preview read of the person's files is not in the repository, where an agent could read it.
  expect(() => git('cat-file', '-e', git('hash-object', 'notes.txt').trim())).toThrow()

  writeFiles(cwd, { 'a.txt': read('a.txt').replace('four', 'FOUR') })
  await ctx.worktrees.undo(branch)
  expect([read('a.txt'), read('old.txt')]).toEqual([LINES.replace('four', 'FOUR').replace('seven', 'SEVEN'), 'old\n'])
  expect((await preview()).files).toHaveLength(5)
})

test('a second bring-back carries only what is new', async () => {
  const { inWorktree, read, cwd } = await worktreeRig()
  const { agent, bringBack } = await inWorktree()
  writeFiles(agent.cwd, { 'a.txt': LINES.replace('one', 'first') })
  await bringBack()
  writeFiles(cwd, { 'a.txt': LINES.replace('one', 'reworded') })
  writeFiles(agent.cwd, { 'a.txt': LINES.replace('one', 'first').replace('six', 'last') })
  await bringBack()
  expect(read('a.txt')).toBe(LINES.replace('one', 'reworded').replace('six', 'last'))
})

test('conflicts are shown first, and each is settled as the person chose', async () => {
  const all = (text: string) => ({ m: text, t: text, both: text })
  const { inWorktree, read, cwd, ctx } = await worktreeRig({ ...all('base\n'), gone: 'base\n' })
  const { agent, preview, bringBack, branch } = await inWorktree()
  writeFiles(agent.cwd, { ...all('agent\n'), 'spot/inner': 'agent\n' })
  fs.rmSync(path.join(agent.cwd, 'gone'))
  writeFiles(cwd, { ...all('mine\n'), gone: 'mine\n', spot: 'mine\n' })
  const { files, version } = await preview()
  const conflicts = files.filter((file) => file.conflict)
  expect(conflicts.map((file) => file.conflict)).toEqual([
    'both changed it',
    'modify/delete',
    'both changed it',
    'file/directory',
    'both changed it',
  ])
  expect((await ctx.worktrees.diff(branch, version, 'both'))[0]!.lines.join('\n')).toMatch(
    /^\+<{7} mine.*\n mine\n\+={7}\n\+agent\n/,
  )
  await expect(bringBack({ m: 'mine' })).rejects.toMatchObject({ code: 'CONFLICTS' })
  expect(read('t')).toBe('mine\n')

  await bringBack({ m: 'mine', t: 'agent', both: 'markers', gone: 'agent', [conflicts[3]!.path]: 'mine' })
  expect(['m', 't', 'spot'].map((name) => read(name))).toEqual(['mine\n', 'agent\n', 'mine\n'])
  expect(read('both')).toContain('mine\n=======\nagent\n')
  expect(fs.existsSync(path.join(cwd, 'gone'))).toBe(false)
  await ctx.worktrees.undo(branch)
  expect(['t', 'both', 'gone'].map((name) => read(name))).toEqual(['mine\n', 'mine\n', 'mine\n'])
})

test('nothing is written after a stale preview, or over what git ignores', async () => {
  const { inWorktree, read, cwd, ctx } = await worktreeRig({ '.gitignore': '.env\nbuild/\n' })
  const { agent, preview, bringBack, branch } = await inWorktree()
  writeFiles(agent.cwd, { 'a.txt': 'agent\n' })
  const { version } = await preview()
  writeFiles(agent.cwd, { '.gitignore': '', '.env': 'agent\n', build: 'a file\n' })
  await expect(ctx.worktrees.bringBack(branch, version)).rejects.toMatchObject({ code: 'WORKTREE_CHANGED' })
  writeFiles(cwd, { '.env': 'mine\n', 'build/out': 'mine\n' })
  expect((await preview()).inTheWay).toEqual(['.env', 'build/'])
  await expect(bringBack()).rejects.toMatchObject({ code: 'IN_THE_WAY' })
  expect(['a.txt', '.env', 'build/out'].map((name) => read(name))).toEqual([LINES, 'mine\n', 'mine\n'])
})

test('renames, line endings and a folder that became a link come through', async () => {
  const { inWorktree, read, cwd, git } = await worktreeRig({
    '.gitattributes': '*.bat eol=crlf\n',
    'x.bat': 'a\r\nb\r\n',
    'lib/f': 'f\n',
  })
  const { bash, bringBack } = await inWorktree()
  await bash(`printf 'c\\r\\n' >> x.bat; echo eight >> a.txt; mv lib src; ln -s src lib`)
  git('mv', 'a.txt', 'moved.txt')
  await bringBack()
  expect(['moved.txt', 'x.bat', 'src/f'].map((name) => read(name))).toEqual([
    `${LINES}eight\n`,
    'a\r\nb\r\nc\r\n',
    'f\n',
  ])
  expect(fs.readlinkSync(path.join(cwd, 'lib'))).toBe('src')
})

test('a local edit that git was told to overlook is not overwritten', async () => {
  const { inWorktree, read, cwd, git } = await worktreeRig()
  const { agent, bringBack } = await inWorktree()
  git('update-index', '--skip-worktree', 'a.txt')
  writeFiles(cwd, { 'a.txt': 'local\n' })
  writeFiles(agent.cwd, { 'a.txt': 'agent\n' })
  await expect(bringBack()).rejects.toThrow('a.txt')
  expect(read('a.txt')).toBe('local\n')
})

test('no program that a repository names is run', async () => {
  const { inWorktree, cwd, git, scratch, ctx, read } = await worktreeRig({
    '.gitattributes': '* filter=a=b merge=own diff=own\n',
  })
  const [mark, program] = [path.join(scratch.root, 'ran'), path.join(scratch.root, 'program')]
  fs.writeFileSync(program, `#!/bin/sh\necho "$0 $*" >> ${mark}\n`, { mode: 0o755 })
  for (const hook of ['post-checkout', 'reference-transaction', 'post-index-change'])
    fs.cpSync(program, path.join(cwd, '.git/hooks', hook))
  for (const key of [
    'core.fsmonitor',
    'filter.a=b.clean',
    'filter.a=b.smudge',
    'merge.own.driver',
    'diff.own.textconv',
    'diff.external',
    'gpg.program',
  ])
    git('config', key, program)
  git('config', 'hook.own.command', program)
  git('config', 'hook.own.event', 'reference-transaction')
  for (const key of ['filter.a=b.required', 'commit.gpgsign']) git('config', key, 'true')
  const { agent, preview, bringBack, branch } = await inWorktree()
  writeFiles(agent.cwd, { 'a.txt': 'agent\n' })
  writeFiles(cwd, { 'a.txt': 'mine\n' })
  await ctx.worktrees.diff(branch, (await preview()).version, 'a.txt')
  await bringBack({ 'a.txt': 'agent' })
  await ctx.worktrees.remove(branch)
  expect([read('a.txt'), fs.existsSync(mark)]).toEqual(['agent\n', false])
  git('status')
  expect(fs.existsSync(mark)).toBe(true)
})

test('whatever both sides did, only the files that the preview showed change, and an undo restores them', async () => {
  const names = ['a', 'b c', 'dir/d', 'dir/é', '-e']
  const { inWorktree, cwd, ctx } = await worktreeRig({ a: 'a\n', 'dir/d': 'd\n' })
  const { agent, branch, preview, bringBack } = await inWorktree()
  const contents = fc.constantFrom(undefined, 'a\n', 'd\n', 'x\r\ny', '\0binary', '')
  const side = fc.array(contents, { minLength: names.length, maxLength: names.length })
  const filesIn = (folder: string) =>
    names.map((name) =>
      fs.existsSync(path.join(folder, name)) ? fs.readFileSync(path.join(folder, name), 'utf8') : undefined,
    )
  function put(folder: string, texts: (string | undefined)[]) {
    for (const [index, name] of names.entries()) {
      if (texts[index] === undefined) fs.rmSync(path.join(folder, name), { force: true })
      else writeFiles(folder, { [name]: texts[index] })
    }
  }
  await fc.assert(
    fc.asyncProperty(side, side, async (mine, theirs) => {
      put(cwd, mine)
      put(agent.cwd, theirs)
      const { files } = await preview()
      await bringBack(Object.fromEntries(files.map((file) => [file.path, 'mine'])))
      for (const [index, text] of filesIn(cwd).entries()) {
        const isShown = files.some((file) => file.path === names[index] && !file.conflict)
        if (!isShown) expect(text).toBe(mine[index])
        else expect(text).not.toBe(mine[index])
      }
      await ctx.worktrees.undo(branch)
      expect(filesIn(cwd)).toEqual(mine)
    }),
    { seed: 6, numRuns: 5 },
  )
})
