user_data = """\
#!/bin/bash
if true; then
  date
fi
"""
