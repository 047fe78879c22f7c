import { safeStorage } from 'electron'
import type { Cipher } from '#capabilities/credentials/credentials'

/** The Keychain, DPAPI or the Linux secret service. Asynchronous, since the system may stop to ask the person. */
export const systemCipher: Cipher = {
  async encrypt(text) {
    // Without a secret service Chromium uses a fixed password, which hides nothing and would only lock the CLI out.
    if (process.platform === 'linux' && safeStorage.getSelectedStorageBackend() === 'basic_text') return undefined
    return (await safeStorage.isAsyncEncryptionAvailable()) ? safeStorage.encryptStringAsync(text) : undefined
  },
  decrypt: async (sealed) => (await safeStorage.decryptStringAsync(sealed)).result,
}
