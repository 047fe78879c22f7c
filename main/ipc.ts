import path from 'node:path'
import { app, dialog, shell, type BrowserWindow, type IpcMainEvent, type IpcMainInvokeEvent } from 'electron'
import * as z from 'zod/mini'
import {
  CHROME_WORDS,
  editorLink,
  EDITORS,
  IPC,
  MENU_ROLES,
  type Chrome,
  type Editor,
  type MenuEntry,
} from '#api/desktop'
import type { Backend } from './backend.ts'
import { canInstallCommand, installCommand } from './command.ts'
import { bringToFront, PAGE_URL } from './window.ts'

interface Owner {
  /** Whether the page's paths are this machine's. */
  isLocal: boolean
  /** Called once the page can be sent folders to open. */
  onWantFolders: () => void
  setChrome: (chrome: Chrome) => void
}

const text = z.optional(z.string())
const menuEntry: z.ZodMiniType<MenuEntry> = z.lazy(() =>
  z.object({
    label: text,
    id: text,
    keys: text,
    role: z.optional(z.enum(MENU_ROLES)),
    submenu: z.optional(z.array(menuEntry)),
  }),
)
const chrome = z.object({
  menuBar: z.array(menuEntry),
  theme: z.enum(['system', 'light', 'dark']),
  recent: z.array(z.object({ name: z.string(), path: z.string() })),
  words: z.record(z.enum(Object.keys(CHROME_WORDS) as (keyof Chrome['words'])[]), z.string()),
})
const file = z.string().check(z.refine((name) => path.isAbsolute(name)))
const editorTarget = z.tuple([z.enum(Object.keys(EDITORS) as Editor[]), file, z.optional(z.int())])

/** Answers the preload script of one window. */
export function serveWindow(window: BrowserWindow, backend: Promise<Backend>, owner: Owner): void {
  const { webContents } = window
  const isOurPage = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean =>
    senderFrame === webContents.mainFrame && senderFrame.url.startsWith(PAGE_URL)
  const on = <Value>(
    channel: string,
    schema: z.ZodMiniType<Value>,
    listener: (value: Value, event: IpcMainEvent) => void,
  ): void =>
    void webContents.ipc.on(channel, (event, sent) => {
      const { success, data } = schema.safeParse(sent)
      if (success && isOurPage(event)) listener(data, event)
    })
  const handle = (channel: string, answer: (value: unknown) => Promise<unknown>): void =>
    webContents.ipc.handle(channel, (event, value) => (isOurPage(event) ? answer(value) : undefined))

  on(IPC.connect, z.null(), (_, { ports: [port] }) => void backend.then((ready) => port && ready.attach(port)))
  on(IPC.wantFolders, z.undefined(), owner.onWantFolders)
  on(IPC.focus, z.undefined(), () => bringToFront(window))
  on(IPC.setChrome, chrome, owner.setChrome)
  on(IPC.setBadge, z.int(), (count) => {
    // The taskbar has no counter.
    if (process.platform === 'win32') window.flashFrame(count > 0 && !window.isFocused())
    else app.setBadgeCount(count)
  })
  if (!owner.isLocal) return
  on(IPC.showInFolder, file, (name) => shell.showItemInFolder(name))
  handle(IPC.openInEditor, (target) => shell.openExternal(editorLink(...editorTarget.parse(target))))
  if (canInstallCommand) handle(IPC.installCommand, installCommand)
  handle(IPC.pickFolders, async () => {
    const properties = ['openDirectory', 'multiSelections', 'createDirectory'] as const
    return (await dialog.showOpenDialog(window, { properties: [...properties] })).filePaths
  })
}
