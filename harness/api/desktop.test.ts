import { expect, test } from 'vitest'
import { editorLink } from './desktop.ts'

test('a file’s name stays a name in an editor’s link', () => {
  expect(editorLink('zed', '/my app/a#b?c\\d.ts', 12)).toBe('zed://file/my%20app/a%23b%3Fc%5Cd.ts:12')
  expect(editorLink('vscode', 'C:\\项目\\a.ts')).toBe('vscode://file/C:/%E9%A1%B9%E7%9B%AE/a.ts')
})
