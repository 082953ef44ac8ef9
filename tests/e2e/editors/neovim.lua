-- Uses `arac lsp` as a person at Neovim 0.7 or later would, and prints what happened as JSON.

local function await(what, happened)
  assert(vim.wait(120000, happened, 10), "waited in vain for " .. what)
end

local function use()
  local seen, is_ready = {}, false
  vim.o.hidden = true
  vim.cmd("edit till.py")
  local till = vim.api.nvim_get_current_buf()
  local client = (vim.lsp.start or vim.lsp.start_client)({
    cmd = { "arac", "lsp" },
    root_dir = vim.fn.getcwd(),
    on_init = function() is_ready = true end,
  })
  vim.lsp.buf_attach_client(till, client)
  await("the server", function() return is_ready end)

  vim.fn.search([[cart\.\zsadd]])
  vim.lsp.buf.definition()
  await("the jump", function() return vim.api.nvim_get_current_buf() ~= till end)
  seen.definition = { vim.fn.expand("%:t"), vim.fn.line("."), vim.fn.expand("<cword>") }
  vim.lsp.buf_attach_client(0, client)
  local cart = vim.api.nvim_get_current_buf()

  vim.lsp.buf.references({ includeDeclaration = true })
  await("the references", function() return #vim.fn.getqflist() > 0 end)
  seen.references = vim.tbl_map(function(item) return { item.lnum, item.col } end, vim.fn.getqflist())

  vim.cmd("cclose | buffer " .. cart .. " | %s/count/amount/g | write")
  await("a warning", function() return #vim.diagnostic.get(till) > 0 end)
  local warning = vim.diagnostic.get(till)[1]
  seen.underlined = vim.fn.getbufline(till, warning.lnum + 1)[1]:sub(warning.col + 1, warning.end_col)

  vim.cmd("undo | write")
  await("the warning to go", function() return #vim.diagnostic.get(till) == 0 end)
  return seen
end

local worked, seen = pcall(use)
io.stdout:write(vim.json.encode(seen))
vim.cmd(worked and "qall!" or "cquit")
