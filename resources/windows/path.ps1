# Puts the folder of bridle.cmd on the user's PATH, or takes it off. The installer runs it.
param([switch]$Remove)
$ErrorActionPreference = 'Stop'
$folder = Join-Path $PSScriptRoot 'bin'
$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
# Unexpanded, so that entries such as %USERPROFILE%\bin stay as they are.
$entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ -and $_ -ne $folder })
if (-not $Remove) { $entries += $folder }
$key.SetValue('Path', ($entries -join ';'), 'ExpandString')
