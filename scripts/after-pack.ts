import { cpSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import type { AfterPackContext } from 'electron-builder'

/** Makes app.asar.unpacked a whole install of the command line. The app itself takes these from the sealed archive. */
export default function afterPack({ packager, appOutDir }: AfterPackContext): void {
  const unpacked = path.join(packager.getResourcesDir(appOutDir), 'app.asar.unpacked')
  for (const name of ['package.json', 'dist/renderer'])
    cpSync(path.join(packager.projectDir, name), path.join(unpacked, name), { recursive: true })
  // node-pty adds ".unpacked" to the path of its helper even if it is there already.
  if (process.platform === 'darwin') symlinkSync('app.asar.unpacked', `${unpacked}.unpacked`)
}
