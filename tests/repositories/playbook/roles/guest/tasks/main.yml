- amazon.aws.ec2_instance:
    user_data: "{{ lookup('template', 'first-boot.sh.j2') }}"
- amazon.aws.ec2_instance:
    user_data: "{{ given }}"
