instance = {
    "UserData": [
        "#!/bin/bash\n",
        "date\n",
    ]
}
