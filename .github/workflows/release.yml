# A tag vX.Y.Z builds every platform's packages and drafts a GitHub release. Nothing reaches PyPI or npm until someone
# runs this on that tag with "publish". docs/installing.md has the steps.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      publish:
        description: Publish to PyPI and npm
        type: boolean
        default: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  NPM_CONFIG_AUDIT: "false"
  NPM_CONFIG_FUND: "false"
  NPM_CONFIG_UPDATE_NOTIFIER: "false"
  PIP_DISABLE_PIP_VERSION_CHECK: "1"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build needs the glibc that it was linked with, so it is made on the oldest image.
        include:
          - { platform: linux-x64, os: ubuntu-22.04 }
          - { platform: linux-arm64, os: ubuntu-22.04-arm }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: win32-x64, os: windows-2025 }
          - { platform: win32-arm64, os: windows-11-arm }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      PLATFORM: ${{ matrix.platform }}
      # A new Windows has no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      CARGO_TARGET_AARCH64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      MACOSX_DEPLOYMENT_TARGET: "12.0"
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag is the version in Cargo.toml
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable --no-self-update
      - run: scripts/dist
      - name: The wheel and the npm packages install and run
        run: |
          dist=$PWD/target/dist
          mkdir "$RUNNER_TEMP/user" && cd "$RUNNER_TEMP/user"
          python -m pip install --no-index "$dist"/*.whl
          python -c 'import deskhand'
          deskhand --version
          npm install --offline "$dist"/deskhand-[0-9]*.tgz "$dist/deskhand-$PLATFORM"-*.tgz
          npx --offline deskhand --version
      - name: Keep one copy of what is the same on every platform
        if: matrix.platform != 'linux-x64'
        run: rm -rf target/dist/{deskhand-[0-9]*.tgz,pi-deskhand-*.tgz,server.json,deskhand.app}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/dist
          if-no-files-found: error

  validate:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - run: pipx run check-jsonschema --schemafile "$(jq -r '."$schema"' dist/server.json)" dist/server.json
      - run: pipx run twine check dist/*.whl

  draft:
    if: github.event_name == 'push'
    needs: validate
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - run: (cd dist && sha256sum -- *) >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

  publish:
    if: inputs.publish && github.ref_type == 'tag'
    needs: validate
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      # Both registries trust this workflow by OpenID Connect, so no token is stored.
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Publish to npm, each package after those that it depends on
        run: |
          for tarball in ./dist/deskhand-{darwin,linux,win32}-*.tgz ./dist/deskhand-[0-9]*.tgz ./dist/pi-deskhand-*.tgz; do
            package=$(tar -xzOf "$tarball" package/package.json | jq -r '.name + "@" + .version')
            # A run that failed halfway can be repeated.
            [ -n "$(npm view "$package" version 2>/dev/null)" ] || npm publish "$tarball" --access public
          done
      - run: mkdir wheels && mv dist/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with: { packages-dir: wheels, skip-existing: true }
