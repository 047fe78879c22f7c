# See docs/install.md. Signing and notarising come from the environment, and so does the feed of updates.
appId: app.bridle.desktop
artifactName: ${productName}-${version}-${os}-${arch}.${ext}
directories: { output: release, buildResources: resources/icons }
publish: null
# Every native module comes prebuilt for N-API.
npmRebuild: false
electronLanguages: [en, en-US, zh-CN, zh_CN]

files:
  - bin
  - dist/{main,preload,renderer,cli,launcher}/**
  - resources/**
  - '!resources/{bin,entitlements,linux,windows}'
  - '!**/node_modules/node-{linux,bin-darwin,darwin,win}-*/{include,share}/**'
  - '!**/node_modules/{better-sqlite3,node-pty,koffi}/{deps,src,doc,vendor,third_party}/**/*.{c,cc,h,hh,md,dll,exe}'
  - '!**/node_modules/node-addon-api/**'
  - '!**/node_modules/**/prebuilds/!(${platform}-${arch}*){,/**}'
  - '!**/*.pdb'

# What is run, loaded by a worker or copied must be on the disk.
asarUnpack: [node_modules/**, bin/**, dist/cli/**, dist/launcher/**, resources/**]
afterPack: scripts/after-pack.ts

electronFuses:
  # The command line and the Windows sandbox launcher run on a Node of their own, in node_modules.
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  # Flipping a fuse breaks the signature that an unsigned build needs to start on Apple silicon.
  resetAdHocDarwinSignature: true

mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
  icon: resources/icons/mac.png
  hardenedRuntime: true
  entitlements: resources/entitlements/mac.plist
  entitlementsInherit: resources/entitlements/mac-inherit.plist
  extraResources: [{ from: resources/bin/bridle, to: bin/bridle }]
  extendInfo:
    # Lets the icon take a dropped folder, without becoming the app that opens folders.
    CFBundleDocumentTypes:
      - { CFBundleTypeName: Folder, CFBundleTypeRole: Editor, LSHandlerRank: None, LSItemContentTypes: [public.folder] }

win:
  target: nsis
  icon: resources/icons/512x512.png
  extraResources:
    - { from: resources/bin/bridle.cmd, to: bin/bridle.cmd }
    - { from: resources/windows/path.ps1, to: path.ps1 }
nsis:
  include: resources/windows/installer.nsh

linux:
  target: [AppImage, deb]
  # `bridle` is the command line.
  executableName: bridle-desktop
  # Paths, where the default would pass file: URLs.
  executableArgs: ['%F']
  syncDesktopName: true
  category: Development
  icon: resources/icons
  maintainer: Bridle
  extraResources: [{ from: resources/bin/bridle, to: bin/bridle }]
deb:
  depends:
    - bubblewrap
    - git
    - libasound2t64 | libasound2
    - libatspi2.0-0
    - libgbm1
    - libgtk-3-0
    - libnotify4
    - libnss3
    - libsecret-1-0
    - libxtst6
    - xdg-utils
  appArmorProfile: resources/linux/apparmor-profile
  fpm: [resources/linux/bridle=/usr/bin/bridle]
