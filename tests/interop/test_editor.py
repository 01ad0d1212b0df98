"""A headless Neovim, set up as the manual says, opens a file, sees the finding and applies its fix."""

import os
import re
import subprocess
from pathlib import Path

from conftest import ROOT, USERDATA

SESSION = """
vim.cmd.edit('web.yaml')
assert(vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end), 'no finding came')
local found = vim.diagnostic.get(0)[1]
assert(found.code == 'schema/unknown-key', found.code)
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true, context = { only = { 'quickfix' }, diagnostics = {} } })
assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == 0 end), 'the finding stayed')
vim.cmd.write()
"""


def test_neovim_applies_a_fix(bench):
    text = '#cloud-config\nwrite_files:\n  - {path: /etc/motd, content: "Café 🚀", permisions: "0644"}\n'
    bench.write("web.yaml", text)
    setup = re.search(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.S)[1]
    bench.write("session.lua", "vim.cmd('filetype on')\n" + setup + SESSION)
    environment = {
        "PATH": f"{Path(USERDATA).parent}:{os.environ['PATH']}",
        "HOME": str(bench.folder),
    }
    command = ["nvim", "--clean", "--headless", "-n", "-l", "session.lua"]
    done = subprocess.run(command, cwd=bench.folder, env=environment, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert (bench.folder / "web.yaml").read_text() == text.replace("permisions", "permissions")
