import textwrap

name = "web"
user_data = textwrap.dedent(f"""\
    #!/bin/bash
    echo {name} ${{HOSTNAME}}
    if true; then
""")
other_script = "#!/bin/bash\nif true; then\n"
