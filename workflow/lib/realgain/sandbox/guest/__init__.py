"""The programs that run inside the sandbox. They use only the standard library.

A candidate and its test never share a process, or even a sandbox. `test_runner` runs the test, and calls
the candidate, which `fork_server` forks, over an `rpc` connection that carries only data.
`io_server` forks the candidates of input/output tests, whose expected outputs enter no sandbox.
"""
