script = "#!/bin/bash\nfor zone in a b; do\n"
script += "done\n"
launch = {"UserData": script}
